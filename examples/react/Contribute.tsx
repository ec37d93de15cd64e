import { type Contributor, createContributor, type NiceStatus } from "lendwatt/nice";
import { type ReactNode, useEffect, useState } from "react";

export function Contribute({ server }: { server: string }): ReactNode {
  const [contributor, setContributor] = useState<Contributor<"nice">>();
  const [status, setStatus] = useState<NiceStatus>();
  const [error, setError] = useState<Error>();

  useEffect(() => {
    const created = createContributor({ workload: "nice", server, intensity: 50 });
    created.then((it) => {
      it.addEventListener("status", ({ detail }) => setStatus(detail));
      it.addEventListener("error", ({ detail }) => setError(detail));
      setContributor(it);
    }, setError);
    return () =>
      void created.then(
        (it) => it.stop(),
        () => {},
      );
  }, [server]);

  return (
    <section>
      <p>Help to search for nice numbers. {error?.message ?? status?.message}</p>
      <button type="button" disabled={!contributor} onClick={() => contributor?.start()}>
        Start
      </button>
      <button type="button" onClick={() => contributor?.stop()}>
        Stop
      </button>
    </section>
  );
}
