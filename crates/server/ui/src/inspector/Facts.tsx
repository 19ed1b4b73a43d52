import { Index, type JSX, Show } from "solid-js";

/** One with no value is left out. */
export type Fact = [name: string, value: string | number | false | null | undefined];

export function Facts(props: { title: string; facts: Fact[] }): JSX.Element {
  const known = (): Fact[] => props.facts.filter(([, value]) => value);
  return (
    <Show when={known().length > 0}>
      <section>
        <h3>{props.title}</h3>
        <dl>
          <Index each={known()}>
            {(fact) => (
              <>
                <dt>{fact()[0]}</dt>
                <dd>{fact()[1]}</dd>
              </>
            )}
          </Index>
        </dl>
      </section>
    </Show>
  );
}
