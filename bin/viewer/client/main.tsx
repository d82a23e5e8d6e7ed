import { render } from "preact";
import { App } from "./app.tsx";
import { followServer } from "./connection.ts";
import { followKeys } from "./keyboard.ts";
import { followPlace } from "./place.ts";
import { followLinks } from "./router.ts";

followLinks();
followPlace();
followKeys();
followServer();
document.body.replaceChildren();
render(<App />, document.body);
