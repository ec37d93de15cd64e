/** `lendwatt/nice`: the package without any mining code. */

import { niceRules } from "../nice/rules";
import { niceWidget } from "../nice/widget";
import { offer } from "../package/workloads";
import { defineWidget } from "../widget";

export * from "../nice/index.js";
export * from "../package/index.js";
export type { WidgetElement } from "../widget/types.js";

offer([niceRules]);
defineWidget([niceWidget]);
