import CardSim from "lucide-solid/icons/card-sim";
import X from "lucide-solid/icons/x";
import { Index, type JSX } from "solid-js";
import { IconButton } from "../parts/IconButton";
import { setOffloading } from "./actions";
import { dismissCard, offeredCards } from "./cards";

export function CardOffers(): JSX.Element {
  return (
    <div class="card-offers" aria-live="polite">
      <Index each={offeredCards()}>
        {(card) => (
          <div role="group" aria-label={`Card ${card().name}`}>
            <CardSim />
            <b>{card().name}</b>
            <small title={card().path}>looks like a camera card, at {card().path}</small>
            <button type="button" onClick={() => setOffloading({ source: card().path })}>
              Offload…
            </button>
            <IconButton
              icon={X}
              label={`Do not offer ${card().name} until it is mounted again`}
              onClick={() => dismissCard(card().path)}
            />
          </div>
        )}
      </Index>
    </div>
  );
}
