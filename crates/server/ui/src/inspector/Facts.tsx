import { Index, type JSX, Show } from "solid-js";
import type { ClipInfo } from "../api/types";
import { openCorrections } from "../corrections/actions";
import type { Label } from "../corrections/labels";
import { Original } from "../corrections/Original";
import { inTurn } from "../state/turns";

/** One with no value is left out. One with a label can be corrected. */
export type Fact = [name: string, value: string | number | false | null | undefined, label?: Label];

const known = (facts: Fact[]): Fact[] => facts.filter(([, value]) => value);

export function Facts(props: { title: string; facts: Fact[]; clip?: ClipInfo }): JSX.Element {
  return (
    <Show when={known(props.facts).length > 0}>
      <section>
        <h3>
          {props.title}
          <Show when={props.facts.some(([, , label]) => label)}>
            <button
              type="button"
              class="link"
              title="Correct the reel, timecode or date (R)"
              onClick={() => inTurn(openCorrections)}
            >
              Correct…
            </button>
          </Show>
        </h3>
        <FactList facts={props.facts} clip={props.clip} />
      </section>
    </Show>
  );
}

export function FactList(props: { facts: Fact[]; clip?: ClipInfo | undefined }): JSX.Element {
  return (
    <dl>
      <Index each={known(props.facts)}>
        {(fact) => (
          <>
            <dt>{fact()[0]}</dt>
            <dd>
              {fact()[1]}
              <Show when={props.clip && fact()[2]}>
                {(label) => <Original clip={props.clip!} label={label()} />}
              </Show>
            </dd>
          </>
        )}
      </Index>
    </dl>
  );
}
