import { type RateFormat, type RateParts, scale, steadyDigits } from "../../page/format";

export const HASH_RATE: RateFormat = {
  parts(rate: number): RateParts {
    const { value, magnitude } = scale(rate);
    return { value: steadyDigits(value), unit: `${magnitude.siPrefix}H/s` };
  },
  axisLabel(rate: number): string {
    const { value, magnitude } = scale(rate);
    return `${value}${magnitude.siPrefix}`;
  },
};
