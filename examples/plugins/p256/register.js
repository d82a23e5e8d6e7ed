/** @returns {import("pravo").Plugin} */
export default () => ({
  name: "p256",
  apiVersion: 1,
  apply({ crypto }) {
    crypto.register({ name: "p256", load: async () => (await import("./suite.js")).p256 });
  },
});
