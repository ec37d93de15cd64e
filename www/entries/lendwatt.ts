/** The full package. With another loader, it is also `lendwatt/external`. */

import { niceRules } from "../nice/rules";
import { niceWidget } from "../nice/widget";
import { offer } from "../package/workloads";
import { quantusRules } from "../quantus/rules";
import { quantusWidget } from "../quantus/widget";
import { defineWidget } from "../widget";

export * from "../nice/index.js";
export * from "../package/index.js";
export * from "../quantus/index.js";
export type { WidgetElement } from "../widget/types.js";

offer([niceRules, quantusRules]);
defineWidget([niceWidget, quantusWidget]);
