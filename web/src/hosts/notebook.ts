import type { Query } from "../protocol";
import type { Host } from "./host";

interface Reply {
  id: string;
  answer?: string;
  error?: string;
  /** Sent unasked, to every display `but` the one that set it. */
  follow?: Query;
  but?: string;
}

/** The part of anywidget's model that the page uses. */
export interface Model {
  send(message: object): void;
  on(event: "msg:custom", listener: (reply: Reply) => void): void;
}

const NO_KERNEL = "The kernel that held this data has stopped or restarted. Run the cell again to go on.";

/** Every display of a widget hears every reply, so ids must differ between displays too. */
const unique = () => Math.random().toString(36).slice(2);

export function notebookHost(model: Model): Host {
  const waiting = new Map<string, (reply: Reply) => void>();
  model.on("msg:custom", (reply) => waiting.get(reply.id)?.(reply));
  const display = unique();
  let followed: Query | undefined;
  const send = (message: object) => {
    try {
      model.send(message);
    } catch {
      throw new Error(NO_KERNEL);
    }
  };
  return {
    kind: "notebook",
    async ask(view, parameters = {}) {
      const id = unique();
      const reply = await new Promise<Reply>((resolve) => {
        waiting.set(id, resolve);
        send({ id, view, parameters });
      });
      waiting.delete(id);
      if (reply.answer === undefined) throw new Error(reply.error);
      return JSON.parse(reply.answer);
    },
    // A query that came from Python is not sent back: by then it may have a newer one.
    settled: (query, lines) => query === followed || send({ settled: { ...query, ...lines }, display }),
    follow: (onQuery) =>
      model.on("msg:custom", ({ follow, but }) => {
        if (!follow || but === display) return;
        followed = follow;
        onQuery(follow);
      }),
  };
}
