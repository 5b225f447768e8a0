// ODK Web Forms' engine, through the client interface that its own screens use.

import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';

import { Record } from './record.mjs';

export const PACKAGE = '@getodk/xforms-engine';

const DOM = 'document Attr Comment DOMParser Document Element Node Text XMLDocument'.split(' ');
const BLOCK = /^(div|h\d|li|p)$/;
// A record gets slower with each answer.
const ANSWERS_BEFORE_RENEWAL = 300;

export async function start(folder) {
  const require = createRequire(join(folder, 'package.json'));
  const { window } = new (require('jsdom').JSDOM)();
  for (const name of DOM) globalThis[name] = window[name];
  const entry = require.resolve(PACKAGE);
  globalThis.__dirname = dirname(entry);
  const { loadForm } = await import(pathToFileURL(entry));
  return { newRecord: () => new WebFormsRecord(loadForm), stop() {} };
}

class WebFormsRecord extends Record {
  constructor(loadForm) {
    super();
    this.loadForm = loadForm;
  }

  async startAgain() {
    this.stored = new Map();
    await super.startAgain();
  }

  async load(draft) {
    // Attachments, such as a programme's lists of villages, count as empty.
    const form = await this.loadForm(this.xml, {
      fetchFormAttachment: async () => new Response('', { status: 404 }),
      missingResourceBehavior: 'BLANK',
    });
    if (form.error) throw form.error;
    this.root = (draft ? await form.restoreInstance(draft) : form.createInstance()).root;
    this.nodes = new Map(descendants(this.root).map((node) => [node.currentState.reference, node]));
    this.answers = 0;
  }

  save() {
    return this.root.prepareInstancePayload();
  }

  /** A draft leaves out hidden answers, which come back if their questions do. */
  async renew() {
    const hidden = [...this.stored].filter(([path]) => !this.isShown(path));
    await this.reopen();
    for (const [path, text] of hidden) this.set(path, text);
  }

  node(path) {
    if (!this.nodes.has(path)) throw new Error(`${path} is not a single field`);
    return this.nodes.get(path);
  }

  isShown(path) {
    return this.node(path).currentState.relevant;
  }

  isRequired(path) {
    return this.node(path).currentState.required;
  }

  isReadOnly(path) {
    return this.node(path).currentState.readonly;
  }

  isValid(path) {
    return this.node(path).validationState.constraint.valid;
  }

  text(path) {
    return this.node(path).currentState.instanceValue;
  }

  async store(path, text) {
    if (++this.answers > ANSWERS_BEFORE_RENEWAL) await this.renew();
    this.stored.set(path, text);
    this.set(path, text);
  }

  set(path, text) {
    const node = this.node(path);
    if (node.selectValues) node.selectValues(text ? text.split(' ') : []);
    else if (node.setValue) node.setValue(text);
    else node.setValueState(text); // A field without a screen has no public setter.
  }

  label(path, language) {
    const chosen = this.root.languages.find((each) => each.language === language);
    if (chosen) this.root.setLanguage(chosen);
    return (this.node(path).currentState.label?.formatted ?? []).map(asRead).join('').trim();
  }
}

function descendants(node) {
  return (node.currentState.children ?? []).flatMap((child) => [child, ...descendants(child)]);
}

/** The text that a piece of parsed Markdown puts on the screen. */
function asRead(piece) {
  if (piece.role === 'child') return piece.value;
  if (piece.role === 'line-break') return '\n';
  if (piece.role === 'html') {
    return new DOMParser().parseFromString(piece.unsafeHtml, 'text/html').body.textContent;
  }
  return piece.children.map(asRead).join('') + (BLOCK.test(piece.elementName) ? '\n' : '');
}
