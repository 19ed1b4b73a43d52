import CardSim from "lucide-solid/icons/card-sim";
import FolderPlus from "lucide-solid/icons/folder-plus";
import type { JSX } from "solid-js";
import mark from "../mark.svg";
import { askToOffload } from "../offload/actions";
import { addFolder } from "../state/folders";

export function Welcome(): JSX.Element {
  return (
    <div class="welcome">
      <img src={mark} alt="" />
      <h1>All your footage, in one place</h1>
      <p>
        Point Rushes at a card, a drive or a NAS. Clips appear as they are found, ready to search,
        play and make proxies of.
      </p>
      <div>
        <button type="button" class="primary" onClick={addFolder}>
          <FolderPlus /> Add a folder
        </button>
        <button type="button" onClick={askToOffload}>
          <CardSim /> Offload a card
        </button>
      </div>
      <small>Your files are only ever read, and nothing leaves this machine.</small>
    </div>
  );
}
