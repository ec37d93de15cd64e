// What the app has stored in its data folder.
import type { Totals } from "lendwatt";
import { isKnownFormat } from "../shared/database";
import { get } from "./api";

/** By their keys. One that is spoilt, or from a later release, is passed over. */
export async function appRecords<Content>(kind: "totals" | "find"): Promise<Map<string, Content>> {
  const texts = Object.entries(await get<Record<string, string>>(`/app/records/${kind}`));
  return new Map(
    texts.flatMap(([key, text]): [string, Content][] => {
      try {
        const record = JSON.parse(text);
        return isKnownFormat(record.version) ? [[key, record]] : [];
      } catch {
        return [];
      }
    }),
  );
}

export async function appHistory(name: string): Promise<[Totals, Record<string, Totals>]> {
  const record = (await appRecords<Totals & { days?: Record<string, Totals> }>("totals")).get(
    `totals-${name}`,
  );
  return [record ?? { searched: "0", accepted: 0 }, record?.days ?? {}];
}
