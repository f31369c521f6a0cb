/** Ties the page's controls to the open draft. */

import { STAGES } from '../protocol.ts';
import { openZebin } from './compile.ts';
import { byId, element } from './dom.ts';
import { createDraft } from './draft.ts';
import { onFieldEdit } from './launch/panel.ts';
import { linkTo, takeLinkedDraft } from './link.ts';
import { placeOf, selectPlace } from './listing.ts';
import { SAMPLES } from './samples.ts';
import { Session } from './session.ts';
import { chosenSettings, onSetting, PLATFORMS } from './settings.ts';
import { Editor } from './source/editor.ts';
import { onViewChoice } from './views/memory-view.ts';
import { Workspace } from './workspace.ts';

const workspace = new Workspace();
let session: Session;

const editor = new Editor({
  onEdit(source) {
    session.edit(source);
    save();
  },
  onCaret: selectPlace,
});

function notify(message: string): void {
  byId('notice').textContent = message;
}

function save(): void {
  notify(workspace.save() ? '' : 'The browser has no room for this tab, so a reload will lose it.');
}

function showOpenDraft(): void {
  const tab = (name: string): HTMLElement => {
    const onclick = (): void => {
      workspace.open(name);
      showOpenDraft();
    };
    return element('button', { onclick, ariaPressed: String(name === workspace.name) }, name);
  };
  byId('tabs').replaceChildren(...workspace.names.map(tab));
  byId('reset').textContent = SAMPLES.has(workspace.name) ? 'Reset' : 'Close';
  session?.close();
  session = new Session(workspace.draft, editor);
}

function followLink(): void {
  const draft = takeLinkedDraft();
  if (draft === 'damaged') {
    notify('That link is damaged or cut short.');
  } else if (draft) {
    workspace.add('shared', draft);
    save();
  }
  showOpenDraft();
}

async function openFile(file: File): Promise<void> {
  const zebin = new Uint8Array(await file.arrayBuffer());
  const platform = [chosenSettings().platform, ...PLATFORMS].find((each) => openZebin(zebin, each).errors.length === 0);
  if (!platform) return notify(`${file.name}: ${openZebin(zebin, PLATFORMS[0]).errors[0].message}`);
  const draft = createDraft('// This tab runs the machine code of a zebin file, which holds no source.\n');
  workspace.add(file.name, { ...draft, zebin, settings: { platform } });
  save();
  showOpenDraft();
}

onSetting((name, value) => {
  workspace.draft.settings[name] = value;
  save();
  session.compile();
});
onFieldEdit((name, text) => {
  session.setField(name, text);
  save();
  session.launch();
});
onViewChoice((key, value) => {
  session.setField(`:${key}`, value);
  save();
});
byId('again').addEventListener('click', () => session.launch());

byId('reset').addEventListener('click', () => {
  if (!confirm(`Discard your work in "${workspace.name}"?`)) return;
  workspace.reset();
  showOpenDraft();
});
byId('share').addEventListener('click', () => {
  const link = byId<HTMLInputElement>('link');
  link.value = linkTo(workspace.draft);
  byId<HTMLDialogElement>('sharing').showModal();
  link.select();
});

const fileInput = byId<HTMLInputElement>('zebin-file');
byId('open').addEventListener('click', () => fileInput.click());
fileInput.addEventListener('change', async () => {
  for (const file of fileInput.files!) await openFile(file);
  fileInput.value = '';
});

for (const listing of STAGES.map(byId)) {
  listing.addEventListener('click', ({ target }) => {
    const place = placeOf(target as Element);
    if (!place) return;
    selectPlace(place, listing);
    editor.reveal(place);
  });
}

addEventListener('hashchange', followLink);
followLink();
