// The readouts that belong to Quantus mining.
import type { QuantusStatus } from "lendwatt";
import { byId, setText } from "../../page/dom";
import { groupDigits, roughDuration, spokenCount } from "../../page/format";

const SHARE_KINDS = ["accepted", "stale", "rejected", "forwarded", "sent"] as const;

const counters = SHARE_KINDS.map((kind) => ({ kind, element: byId(`shares-${kind}`, HTMLElement) }));
const nextShare = byId("next-share", HTMLElement);
const totalHashes = byId("total-hashes", HTMLElement);

export function showQuantusStatus({
  shares,
  hashes,
  rate,
  secondsPerShare,
}: Pick<QuantusStatus, "shares" | "hashes" | "rate" | "secondsPerShare">): void {
  for (const { kind, element } of counters) setText(element, groupDigits(String(shares[kind])));
  // A stopped run's last status still holds its estimate.
  setText(nextShare, secondsPerShare === null || rate === 0 ? "–" : roughDuration(secondsPerShare));
  setText(totalHashes, spokenCount(hashes));
}

export function resetQuantusView(): void {
  const shares = { accepted: 0, stale: 0, rejected: 0, forwarded: 0, sent: 0, unanswered: 0 };
  showQuantusStatus({ shares, hashes: 0, rate: 0, secondsPerShare: null });
}
