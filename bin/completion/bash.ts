import type { Command } from "@oclif/core";
import { shellWord } from "../../kernel/host.ts";

/**
 * oclif's function for bash takes every word so far for the command's name, so it finds nothing after a flag or an
 * argument, and no file. This one stands in front of it, and hands it the name alone.
 */
export function bashWrapper(commands: readonly Command.Loadable[]): string {
  const options = commands.flatMap(({ flags }) =>
    Object.entries(flags).flatMap(([name, flag]) => (flag.type === "option" ? { ...flag, name } : [])),
  );
  const list = (words: readonly string[]) => shellWord(` ${[...new Set(words)].join(" ")} `);
  const choices = options.flatMap(({ name, options: values }) =>
    values ? `    ${shellWord(`--${name}`)}) choices=${list(values)} ;;` : [],
  );

  return `
_pravo_complete() {
  local ids=${list(commands.map(({ id }) => `${id}:`))}
  local options=${list(["=", ...options.flatMap(({ name, char }) => [`--${name}`, ...(char ? [`-${char}`] : [])])])}
  local current=\${COMP_WORDS[COMP_CWORD]} name=(pravo) id= previous= flag= word choices=
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $options != *" $previous "* && $ids == *" $id$word:"* && $id$word != help ]]; then
      name+=("$word")
      id+=$word:
    fi
    previous=$word
    # bash splits --flag=value into three words.
    [[ $word == = ]] || flag=$word
  done

  case $flag in
${[...new Set(choices)].join("\n")}
  esac
  if [[ $options == *" $previous "* ]]; then
    COMPREPLY=($(compgen -W "$choices" -- "\${current#=}"))
    return
  fi
  local COMP_WORDS=("\${name[@]}" "$current") COMP_CWORD=\${#name[@]}
  _pravo_autocomplete
}

complete -o default -F _pravo_complete pravo
`;
}
