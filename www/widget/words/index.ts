/** The translations are model-written. */

import type { Language } from "../language";
import { de } from "./de";
import { en } from "./en";
import { es } from "./es";
import { fr } from "./fr";
import { ja } from "./ja";
import { ko } from "./ko";
import { pt } from "./pt";
import { ru } from "./ru";
import type { Words } from "./words";
import { zh } from "./zh";

export const WORDS: Record<Language, Words> = { en, de, fr, es, pt, ru, ja, ko, zh };
