import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Contribute } from "./Contribute";

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <Contribute server="http://127.0.0.1:8080" />
  </StrictMode>,
);
