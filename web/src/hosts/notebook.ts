import type { Host } from "./host";

interface Reply {
  id: string;
  answer?: string;
  error?: string;
  /** Sent unasked, when Python sets the threshold. */
  threshold?: string;
}

/** The part of anywidget's model that the page uses. */
export interface Model {
  send(message: object): void;
  on(event: "msg:custom", listener: (reply: Reply) => void): void;
}

const NO_KERNEL = "The kernel that held this data has stopped or restarted. Run the cell again to go on.";

export function notebookHost(model: Model): Host {
  const waiting = new Map<string, (reply: Reply) => void>();
  model.on("msg:custom", (reply) => waiting.get(reply.id)?.(reply));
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
      // Every view of a widget hears every reply, so ids must differ between views too.
      const id = Math.random().toString(36).slice(2);
      const reply = await new Promise<Reply>((resolve) => {
        waiting.set(id, resolve);
        send({ id, view, parameters });
      });
      waiting.delete(id);
      if (reply.answer === undefined) throw new Error(reply.error);
      return JSON.parse(reply.answer);
    },
    settled: (query, threshold) => send({ settled: { ...query, threshold } }),
  };
}
