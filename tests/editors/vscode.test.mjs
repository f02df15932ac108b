// The packaged extension in a real workbench, beside VS Code's own TypeScript server.
//
// The parts share one session, since starting one is slow. With SCREENSHOTS set to a folder, each
// test leaves a picture there.

import "./vscode/surfaces.mjs";
import "./vscode/daily-work.mjs";
import "./vscode/windows.mjs";
