import { render } from "preact";
import { App } from "./app.tsx";
import { followKeys } from "./keyboard.ts";
import { followLinks } from "./router.ts";
import { followServer } from "./server.ts";

followLinks();
followKeys();
followServer();
document.body.replaceChildren();
render(<App />, document.body);
