import { placeName } from "../shared/address";
import { create } from "../shared/dom";
import type { Disclosure, WidgetWorkload } from "../widget/workload";
import { miningTerms } from "./terms";

/** The payee is a stranger's text: <bdi> keeps its direction marks from reordering our words. */
function rewardsGoTo(payee: string): (string | Node)[] {
  return ["You are not paid. Rewards go to: ", create("bdi", {}, payee)];
}

export const quantusWidget: WidgetWorkload<"quantus"> = {
  name: "quantus",
  attributes: ["pool"],
  texts: {
    title: "Mine Quantus",
    about:
      "Give this device’s spare compute, and the electricity it uses. It runs until you stop it or leave.",
    destination: "Shares go to",
    rate: "Hashes a second",
    work: "Total hashes",
    accepted: "Shares accepted",
  },
  warning: "This is cryptocurrency mining (Quantus).",
  async disclose({ server, pool }): Promise<Disclosure<"quantus">> {
    if (pool !== undefined) return { notice: rewardsGoTo(`the operator of ${placeName(pool)}`) };
    const terms = await miningTerms(server);
    const notice =
      terms.payee === null ? ["These are practice jobs, and no one is paid."] : rewardsGoTo(terms.payee);
    return { notice, options: { terms } };
  },
  place: ({ server = "/", pool }) => placeName(pool ?? server),
  work: ({ hashes }) => hashes,
};
