/** The full package. With another loader, it is also `lendwatt/external`. */

import { defineWidget } from "../widget";
import { niceWidget } from "../widget/nice";
import { quantusWidget } from "../widget/quantus";
import { createContributor } from "./api.js";
import { WORKLOADS } from "./workloads";
import { quantus } from "./workloads/quantus";

export type * from "../widget/types.js";
export { bench, createContributor, probe, scan } from "./api.js";
export { deviceReport } from "./device-report.js";
export { type ErrorCode, LendwattError } from "./error.js";
export { type Leader, leaderboard } from "./leaderboard.js";
export { keptFinds, lifetimeTotals } from "./records.js";
export { miningTerms } from "./terms.js";
export type * from "./types.js";

WORKLOADS.push(quantus);
defineWidget({ createContributor }, [niceWidget, quantusWidget]);
