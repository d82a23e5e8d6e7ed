/** How long pravo waits for one message, with all its attempts. */
const TAP = { name: "webhook", timeout: 60_000 };

/** @returns {import("pravo").Plugin} */
export default () => ({
  name: "webhook",
  apiVersion: 1,
  apply({ hooks, lib }) {
    // As text, a number keeps the digits that a receiver's parser would round.
    const exactly = (_, value) => (value instanceof lib.ExactNumber ? String(value) : value);

    async function post({ settings, context, signal }, { id, type, timestamp, data }) {
      // A plugin is installed for all of a user's roots, and only some of them name it.
      if (!settings.plugins.webhook) return;
      const [{ endpointOf }, { deliver }] = await Promise.all([
        import("./settings.js"),
        import("./delivery.js"),
      ]);
      const endpoint = endpointOf(settings.plugins.webhook, process.env);
      if (!endpoint.wants(type)) return;
      const { state, workspace } = context;
      const body = JSON.stringify({ type, timestamp, data: { state, workspace, ...data } }, exactly);
      await deliver(endpoint, { id, body }, signal);
    }

    hooks.afterApply.tapPromise(TAP, ({ transaction, plan, results, ...outlook }) =>
      post(outlook, {
        id: `txn_${transaction.id}`,
        type: `apply.${transaction.status}`,
        timestamp: transaction.ended,
        data: { transaction, plan, results },
      }),
    );
    hooks.onEvent.tapPromise(TAP, ({ event: { id, kind, time, ...data }, ...outlook }) =>
      post(outlook, { id: `evt_${id}`, type: kind, timestamp: time, data }),
    );
  },
});
