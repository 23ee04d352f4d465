// The parts of the Run page that follow a slider. Each gets its data twice: first from the slider, and later with
// Streamlit's redraw. A redraw that began earlier may arrive in between, so the data with the newest `stamp` wins.
const parts = new Map();

const inView = (name) => (parts.get(name)?.component.parentElement.isConnected ? parts.get(name) : null);

export const has = (name) => Boolean(inView(name));

/** Wraps a component's function. It takes part whenever its data names a `part`. */
export const following = (update) => (component) => {
  const shown = inView(component.data.part)?.component.data;
  if (shown?.stamp > component.data.stamp) component = { ...component, data: shown };
  if (component.data.part) parts.set(component.data.part, { update, component });
  return update(component);
};

/** Changes some of a part's data, ahead of Streamlit. */
export function change(data) {
  const { update, component } = inView(data.part) ?? {};
  return update && following(update)({ ...component, data: { ...component.data, ...data } });
}
