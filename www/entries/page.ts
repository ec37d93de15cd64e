/** The page. It imports the package as `lendwatt`, as any other site would. */

import "../page/page.css";
import { nice } from "../nice/page";
import { setUpPage } from "../page";
import { quantus } from "../quantus/page";

setUpPage([nice, quantus]);
