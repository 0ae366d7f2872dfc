// The guide picker, and the guide's download.
import type { Schemas } from "../api/types";
import { inPageTerms, shortName } from "../state/wording";
import { element, option, select, setText } from "../view/dom";

export const NO_GUIDE = "none";

export class GuidePicker {
  private bar = element("progress", { "aria-label": "Getting the guide" });
  private text = element("span", { role: "status" });
  readonly dom = element("div", { class: "lacuna-row lacuna-guide lacuna-note", hidden: "" }, this.bar, this.text);
  readonly menu: HTMLSelectElement;
  private status?: Schemas["GuideStatus"] | null;

  constructor(onChange: () => void) {
    const title = "The model that checks the denoiser's guesses. With none, a fill is pure diffusion.";
    this.menu = select("Guide", { title, onchange: onChange });
  }

  offer(guides: string[], wanted = "") {
    this.menu.replaceChildren(...guides.map((name) => option(name, shortName(name))), option(NO_GUIDE, "No guide"));
    if ([...guides, NO_GUIDE].includes(wanted)) this.menu.value = wanted;
  }

  get isOnItsWay() {
    return this.status?.status === "downloading" || this.status?.status === "loading";
  }

  get hasFailed() {
    return this.status?.status === "failed" && this.status.model === this.menu.value;
  }

  get isReady() {
    return this.menu.value === NO_GUIDE || (this.status?.status === "ready" && this.status.model === this.menu.value);
  }

  // The server would make a job wait for a guide that is loading.
  get forRequest() {
    return this.status?.status === "loading" ? NO_GUIDE : this.menu.value;
  }

  get followsInstructions() {
    const isKnown = this.status?.model === this.menu.value;
    return this.menu.value !== NO_GUIDE && (!isKnown || Boolean(this.status?.follows_instructions));
  }

  show(status = this.status) {
    this.status = status;
    const { hasFailed } = this;
    const text = hasFailed
      ? `Jobs run without the guide. ${status?.message}`
      : `${status?.message}. Until it is ready, jobs run without the guide.`;
    this.dom.hidden = !hasFailed && !(this.isOnItsWay && this.menu.value !== NO_GUIDE);
    this.bar.hidden = hasFailed;
    setText(this.text, inPageTerms(text));
    if (status?.progress == null) this.bar.removeAttribute("value");
    else this.bar.value = status.progress;
  }
}
