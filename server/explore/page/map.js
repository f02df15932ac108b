// The page of the project, a part, a file or a symbol: a map or a listing, beside the inspector.

import { canvas, zoomBy } from "./camera.js";
import { draw, fit, unfilteredAddress } from "./canvas.js";
import { CodeSymbol, loadCode } from "./code.js";
import { button, capitalised, html, jump } from "./dom.js";
import { inspect } from "./inspector.js";
import { files, lineage, notes, root } from "./model.js";
import { viewsOf } from "./scenes.js";
import { listing, revealMarkedLines } from "./source.js";
import { DEFAULT_KINDS, KINDS, address, choose, chosen, shownKinds } from "./state.js";
import { inline, legendKey, textFilter } from "./widgets.js";

/** @import { Item } from "./model.js" */
/** @import { View } from "./scenes.js" */
/** @import { Page } from "./state.js" */

/** @type {(kind: string, changed: () => void) => HTMLElement} */
function kindSwitch(kind, changed) {
  const title = kind === "examples" ? "Examples and vendored code" : "";
  const element = button(
    { "aria-pressed": String(shownKinds().has(kind)), title },
    capitalised(kind),
    () => {
      const kinds = shownKinds();
      if (!kinds.delete(kind)) kinds.add(kind);
      element.setAttribute("aria-pressed", String(kinds.has(kind)));
      const show = KINDS.filter((it) => kinds.has(it)).join(",") || "none";
      choose({ show: show === DEFAULT_KINDS.join(",") ? "" : show });
      changed();
    },
  );
  return element;
}

const mapLegend = () =>
  html("p", { class: "legend" }, [
    html("span", {}, [html("b", {}, ["◆"]), "Notes"]),
    legendKey("drifted", "Needs review"),
    legendKey("violated", "Violation"),
  ]);

/** The map with its controls. @type {(item: Item, view: View) => Promise<HTMLElement>} */
async function mapStage(item, view) {
  const caption = html("p", { id: "caption", role: "status" });
  const show = async () => {
    const scene = await view(item);
    caption.replaceChildren(capitalised(scene.caption));
    if (scene.hidden > 0) {
      caption.append(
        " · ",
        html("a", { href: unfilteredAddress() }, [`${scene.hidden} hidden by the filters`]),
      );
    }
    draw(scene, item);
  };
  const redraw = () => show().then(() => fit("readable"));
  await show();
  const hasExamples = files.some((file) => file.aside && !file.test);
  // Bubbles are files and parts, which the switches for symbols leave alone.
  const areBubbles = item === root || item.type === "community";
  const kinds = KINDS.slice(areBubbles ? 3 : 0).filter(
    (kind) => kind !== "examples" || hasExamples,
  );
  return html("div", { class: "stage" }, [
    html("div", { class: "tools" }, [
      textFilter("path", "Filter by path or glob", redraw),
      html(
        "div",
        { class: "switches", role: "group", "aria-label": "Kinds shown" },
        kinds.map((kind) => kindSwitch(kind, redraw)),
      ),
      jump({ class: "skip" }, "inspector", ["Skip the map"]),
    ]),
    canvas,
    html("div", { class: "tools" }, [
      caption,
      notes.length > 0 && mapLegend(),
      html("div", { class: "switches zoom" }, [
        button({ "aria-label": "Zoom out" }, "−", () => zoomBy(-1)),
        button({ "aria-label": "Zoom in" }, "+", () => zoomBy(1)),
        button({}, "Fit", () => fit("whole")),
      ]),
    ]),
  ]);
}

/** @param {Item} item */
function mapHead(item) {
  const holders = lineage(item.parent).slice(0, -1).reverse();
  const isNote = item.type === "note";
  const kind = item === root ? "" : `${item.test ? "test " : ""}${item.kind}`;
  return html("div", { class: "title" }, [
    item !== root &&
      html("nav", { class: "trail", "aria-label": "Breadcrumb" }, [
        html("a", { href: address(root.key) }, ["Map"]),
        ...(isNote ? [item] : holders).map((it) => html("a", { href: address(it.key) }, [it.name])),
      ]),
    html(
      "h1",
      {},
      isNote ? inline(item.detail) : [item === root ? `Map of ${item.name}` : item.name],
    ),
    html("p", { class: "facts" }, [
      kind && html("span", { class: "kind" }, [kind]),
      html("span", { class: item.path ? "where" : "" }, [
        item.type === "file" || isNote ? item.path : item.detail,
      ]),
    ]),
  ]);
}

/** @type {(item: Item) => Promise<Page>} */
export async function mapPage(item) {
  if (item !== root) await loadCode();
  const views = viewsOf(item);
  // A line of a file can be shown only in its source.
  const asked = chosen("view") || (item.type === "file" && chosen("line") ? "source" : "");
  const view = views.find(({ id }) => id === asked) ?? views[0];
  const tabs = views.map(({ id, label }) =>
    html("a", { href: address(item.key, { view: id }), "aria-current": String(id === view.id) }, [
      label,
    ]),
  );
  const line = Number(chosen("line")) || (item instanceof CodeSymbol ? item.line : 0);
  const element = html("div", { class: "atlas" }, [
    html("div", { class: "head" }, [
      mapHead(item),
      tabs.length > 1 && html("nav", { class: "switches", "aria-label": "View" }, tabs),
    ]),
    view.draw
      ? await mapStage(item, view.draw)
      : html("div", { class: "reader" }, [await listing(item, { line })]),
    await inspect(item),
  ]);
  const shown = () => {
    if (view.draw) fit("readable");
    revealMarkedLines();
  };
  return { title: item.name, section: item.type === "note" ? "log" : "map", element, shown };
}

// On a phone the height changes with every scroll, as the address bar comes and goes.
let windowWidth = innerWidth;
window.addEventListener("resize", () => {
  if (canvas.isConnected && windowWidth !== innerWidth) fit("readable");
  windowWidth = innerWidth;
});
