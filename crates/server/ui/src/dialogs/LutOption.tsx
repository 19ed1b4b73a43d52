import { createSignal, type JSX } from "solid-js";
import { reasonOf } from "../api/client";
import type { LutChoice } from "../api/types";
import { Problem } from "../parts/Problem";
import { chooseLut, lutName } from "../state/luts";

const WORDS = { own: "Each clip’s own, if it has one", none: "None" };

/** The LUT that is baked into a proxy or a render. */
export function LutOption(props: {
  lut: LutChoice;
  onChange: (lut: LutChoice) => void;
}): JSX.Element {
  const [problem, setProblem] = createSignal<string>();
  const ask = (): void => {
    setProblem(undefined);
    chooseLut()
      .then((id) => id !== null && props.onChange({ this: id }))
      .catch((error: unknown) => setProblem(reasonOf(error)));
  };
  const words = (lut = props.lut): string =>
    typeof lut === "string" ? WORDS[lut] : lutName(lut.this);
  return (
    <>
      <div class="destination" role="group" aria-label="LUT">
        <small>Burn in a LUT</small>
        <span>{words()}</span>
        <button
          type="button"
          class="quiet"
          onClick={() => props.onChange(props.lut === "own" ? "none" : "own")}
        >
          {props.lut === "own" ? "Use none" : "Use their own"}
        </button>
        <button type="button" onClick={ask}>
          Choose…
        </button>
      </div>
      <Problem reason={problem()} />
    </>
  );
}
