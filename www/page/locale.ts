// uPlot builds a number format from the browser's language as it loads, and throws on a tag such as
// "en-US@posix", which Chromium reports under the C locale. The page is in one language anyway.
Object.defineProperty(navigator, "language", { value: document.documentElement.lang });
