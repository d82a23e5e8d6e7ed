/** Emacs keeps its locks in `.#main.cue`, and macOS its metadata in `._main.cue`. */
export const isCueFile = (name: string) => /^(?!\.[#_]).*\.cue$/i.test(name);
