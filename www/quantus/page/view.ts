// The readouts that belong to Quantus mining.
import type { QuantusStatus } from "lendwatt";
import { byId, setText } from "../../page/dom";
import { roughDuration, spokenCount } from "../../page/format";

const SHARE_KINDS = ["accepted", "stale", "rejected", "forwarded"] as const;

const counters = SHARE_KINDS.map((kind) => ({ kind, element: byId(`shares-${kind}`, HTMLElement) }));
const nextShare = byId("next-share", HTMLElement);
const totalHashes = byId("total-hashes", HTMLElement);

export function showQuantusStatus({ shares, hashes, rate, secondsPerShare }: QuantusStatus): void {
  for (const { kind, element } of counters) setText(element, String(shares[kind]));
  // A stopped run's last status still holds its estimate.
  setText(nextShare, secondsPerShare === null || rate === 0 ? "–" : roughDuration(secondsPerShare));
  setText(totalHashes, spokenCount(hashes));
}
