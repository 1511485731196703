import { followEpisode } from "./episode-socket.js";

customElements.define(
  "live-tile",
  class extends HTMLElement {
    connectedCallback() {
      const words = this.querySelector("[data-last-words]");
      this.stop = followEpisode(this.getAttribute("episode"), this.querySelector("canvas"), {
        onEvent({ kind, text }) {
          if (kind !== "action" && text) words.textContent = `“${text.slice(0, 140)}”`;
        },
      });
    }

    disconnectedCallback() {
      this.stop();
    }
  },
);
