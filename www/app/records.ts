// What the app has stored in its data folder.
import type { Totals } from "lendwatt";
import type { History } from "../page/host";
import { isKnownFormat } from "../shared/database";
import { get } from "./api";

/** By their keys. One that is spoilt, or from a later release, is passed over. */
export async function readRecords<Content>(kind: string): Promise<Map<string, Content>> {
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

export async function readHistory(name: string): Promise<History> {
  const records = await readRecords<Totals & Partial<Pick<History, "days">>>("totals");
  const record = records.get(`totals-${name}`);
  return { totals: record ?? { searched: "0", accepted: 0 }, days: record?.days ?? {} };
}
