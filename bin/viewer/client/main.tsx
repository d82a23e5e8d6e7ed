import { render } from "preact";
import { App } from "./app.tsx";
import { followKeys } from "./keyboard.ts";
import { followPlace } from "./place.ts";
import { followLinks } from "./router.ts";
import { followServer } from "./server.ts";

followLinks();
followPlace();
followKeys();
followServer();
document.body.replaceChildren();
render(<App />, document.body);
