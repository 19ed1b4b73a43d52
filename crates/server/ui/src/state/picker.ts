import { type Accessor, batch, createSignal } from "solid-js";
import { get, reasonOf, send } from "../api/client";
import type { About, Listing, Place } from "../api/types";
import { meantPath } from "../text/paths";
import { createPreference } from "./preferences";

/** Where the folder picker is. Each action gives the folder that it arrives in, if it does. */
export interface Picker {
  places: Accessor<Place[]>;
  listing: Accessor<Listing | undefined>;
  here: Accessor<Place | undefined>;
  /** What is in the path field, from when it is edited until the picker next arrives somewhere. */
  typed: Accessor<string | undefined>;
  type: (text: string) => void;
  problem: Accessor<string | undefined>;
  dismissProblem: () => void;
  isBusy: Accessor<boolean>;
  open: (path: string) => Promise<Place | undefined>;
  openTyped: () => Promise<Place | undefined>;
  makeFolder: (name: string) => Promise<Place | undefined>;
}

/** It opens where it was last left. */
const [last, remember] = createPreference<{ path?: string }>("picker", {});

const browse = (path: string): Promise<Listing> => get("browse", { path });

export function createPicker(): Picker {
  const [places, setPlaces] = createSignal<Place[]>([]);
  const [listing, setListing] = createSignal<Listing>();
  const [typed, setTyped] = createSignal<string>();
  const [problem, setProblem] = createSignal<string>();
  const [awaited, setAwaited] = createSignal<Promise<Listing>>();
  const here = (): Place | undefined => listing()?.trail.at(-1);

  /** A later move overtakes it, so that a drive which does not answer holds nobody up. */
  async function moveTo(wanted: Promise<Listing>): Promise<Place | undefined> {
    const typedBefore = typed();
    setAwaited(wanted);
    const answer = await wanted.catch(reasonOf);
    if (awaited() !== wanted) return undefined;
    return batch(() => {
      setAwaited(undefined);
      if (typeof answer === "string") return void setProblem(answer);
      setProblem(undefined);
      setListing(answer);
      if (typed() === typedBefore) setTyped(undefined);
      remember({ path: here()?.path });
      return here();
    });
  }

  // Asked afresh, as a card may have been put in, or taken out, since the picker was last open.
  const home = get<About>("about").then((about) => setPlaces(about.places)[0]?.path ?? "/");
  const atHome = (): Promise<Listing> => home.then(browse);
  const lastPath = last().path;
  void moveTo(lastPath ? browse(lastPath).catch(atHome) : atHome());

  return {
    places,
    listing,
    here,
    typed,
    problem,
    dismissProblem: () => setProblem(undefined),
    isBusy: () => awaited() !== undefined,
    type(text) {
      setTyped(text);
      setProblem(undefined);
    },
    open: (path) => moveTo(browse(path)),
    async openTyped() {
      const text = typed();
      if (text === undefined) return here();
      return moveTo(home.then((path) => browse(meantPath(text, path))));
    },
    makeFolder(name) {
      const made = send("POST", "new-folder", { parent: here()?.path, name: name.trim() });
      return moveTo(made.then(async (it) => browse(((await it.json()) as { path: string }).path)));
    },
  };
}
