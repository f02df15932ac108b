// Starts the system's Chromium, or its Firefox, for a browser test.

import { existsSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

/** The path in a variable of the environment, or else that of the first of some programs on PATH. */
function locate(variable, names) {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const found = process.env[variable] ?? candidates.find(existsSync);
  if (!found) throw new Error(`no ${names[0]} on PATH: install it, or set ${variable} to its path`);
  return found;
}

export function launchChromium() {
  const executablePath = locate("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
  return chromium.launch({ executablePath, args: ["--disable-quic"] });
}

/** Drives a stock Firefox over WebDriver BiDi. Later Playwrights send commands that its ESR lacks. */
export async function launchFirefox() {
  const { firefox } = await import("playwright-firefox-esr");
  const executablePath = locate("FIREFOX", ["firefox", "firefox-esr"]);
  return firefox.launch({ channel: "moz-firefox", executablePath });
}
