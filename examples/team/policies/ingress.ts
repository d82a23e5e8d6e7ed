import { noOpenIngress } from "pravo/policies";

export default noOpenIngress({ allowPorts: [443] });
