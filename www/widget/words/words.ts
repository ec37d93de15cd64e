import type { ErrorReason, WaitReason } from "../../shared/reason";
import type { Plurals } from "../language";

/** What every workload's widget says, in one language. */
export interface Words {
  controls: Record<"start" | "stop" | "retry" | "try-now" | "intensity" | "battery", string>;
  /** A workload has its own sentence for `searching`. In `idle`, `#` stands for the label of Start. */
  states: Record<"idle" | "starting" | "checking" | "waiting" | "paused" | "finishing" | "stopped", string>;
  reasons: Record<WaitReason | ErrorReason, string>;
  /** Follows the reason for a request's failure, while the run goes on. */
  retrying: string;
  unsent: Plurals;
  /** For an error that has no reason, by whose it is to mend. */
  errors: Record<"site" | "browser" | "other", string>;
}
