import { requiredTags } from "pravo/policies";

export default requiredTags({ tags: ["Team", "Environment"] });
