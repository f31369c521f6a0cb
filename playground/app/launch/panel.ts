import { byId, element } from '../dom.ts';
import type { Field, FieldGroup } from './form.ts';

const panel = byId('launch');
let shownLayout = '';

/** The controls stay while the fields do, so that typing in one is not interrupted. */
export function showForm(groups: FieldGroup[]): void {
  const layout = JSON.stringify(groups.map(({ title, note, fields }) => [title, note, fields.map(({ name }) => name)]));
  if (layout !== shownLayout) {
    const focused = panel.querySelector(':focus')?.ariaLabel;
    panel.replaceChildren(...groups.map(groupElement));
    controls()
      .find(({ ariaLabel }) => ariaLabel === focused)
      ?.focus();
  }
  shownLayout = layout;
  const fields = groups.flatMap((group) => group.fields);
  for (const [i, control] of controls().entries()) {
    if (control.value !== fields[i].text) control.value = fields[i].text;
    control.ariaInvalid = String(fields[i].error !== undefined);
  }
}

export function onFieldEdit(listener: (name: string, text: string) => void): void {
  panel.addEventListener('input', ({ target }) => {
    const { ariaLabel, value } = target as HTMLInputElement;
    listener(ariaLabel!, value);
  });
}

const controls = () => [...panel.querySelectorAll<HTMLInputElement | HTMLSelectElement>('input, select')];

function groupElement({ title, note, fields }: FieldGroup): HTMLElement {
  const heading = element('h3', {}, title, element('small', {}, note));
  return element(
    'div',
    { className: fields[0]?.label ? 'group' : 'group single' },
    heading,
    ...fields.map(fieldElement),
  );
}

function fieldElement({ name, label, text, choices }: Field): HTMLElement {
  const control = choices
    ? element('select', { ariaLabel: name }, ...choices.map((choice) => new Option(choice)))
    : element('input', { ariaLabel: name, spellcheck: false, placeholder: text ? '' : 'auto' });
  return element('div', { className: 'field' }, label, control);
}
