// Runs in the browser: Enketo with its own widgets and default settings, as its server loads it.

import { Form } from 'enketo-core';
import { transform } from 'enketo-transformer/web';

import { Record } from './record.mjs';

// An expression that fails while Enketo handles an event is reported only to the window.
const failures = [];
window.addEventListener('error', (event) => failures.push(event.message));

function raiseFailures() {
  if (failures.length) throw new Error(failures.splice(0).join(' '));
}

const named = (path) => `:is([name="${path}"], [data-name="${path}"])`;
const fire = (element, type) => element.dispatchEvent(new Event(type, { bubbles: true }));

/** Enketo's server supplies these, such as the last record. Here they count as empty. */
function emptyAttachments(model) {
  const parse = (xml) => new DOMParser().parseFromString(xml, 'text/xml');
  const instances = [...parse(model).querySelectorAll('instance[src]')];
  return instances.map((each) => ({ id: each.getAttribute('id'), xml: parse('<root/>') }));
}

class EnketoRecord extends Record {
  async open(xml, ...watched) {
    this.survey = await transform({ xform: xml });
    await super.open(xml, ...watched);
  }

  load(draft) {
    this.form?.resetView();
    // Enketo moves its menu of languages there. Inside the form, it would pass for a question.
    document.body.innerHTML = `<div class="form-language-selector"></div>${this.survey.form}`;
    const external = emptyAttachments(this.survey.model);
    const data = { modelStr: this.survey.model, instanceStr: draft, submitted: false, external };
    this.form = new Form(document.querySelector('form.or'), data);
    this.places = new Map();
    failures.push(...this.form.init());
    raiseFailures();
  }

  save() {
    return this.form.getDataStr();
  }

  /** A field's node in the record, and the parts of the page that can hide it. */
  place(path) {
    if (!this.places.has(path)) {
      const parent = path.slice(0, path.lastIndexOf('/'));
      // A trigger is a hidden input with this field's name, inside the question that sets it off.
      const own = this.form.view.html.querySelector(`${named(path)}:not([data-setvalue])`);
      const branches = [own?.closest('.or-branch'), ...(parent ? this.place(parent).branches : [])];
      const node = this.form.model.node(path);
      this.places.set(path, { node, branches: branches.filter(Boolean) });
    }
    return this.places.get(path);
  }

  /** Looked up each time, because Enketo draws a list of choices anew. */
  control(path) {
    const controls = '.question :is(input, select, textarea).ref-target';
    return this.form.view.html.querySelector(controls + named(path));
  }

  isShown(path) {
    return !this.place(path).branches.some((branch) => branch.matches('.disabled, .pre-init'));
  }

  isRequired(path) {
    return this.place(path).node.isRequired(this.form.input.getRequired(this.control(path)));
  }

  isReadOnly(path) {
    return this.form.input.getReadonly(this.control(path));
  }

  async isValid(path) {
    const control = this.control(path);
    await this.form.validateInput(control);
    return !control.closest('.invalid-constraint, .invalid-value');
  }

  text(path) {
    return this.place(path).node.getVal();
  }

  store(path, text) {
    const control = this.control(path);
    if (control) {
      this.form.input.setVal(control, text, null);
      fire(control, 'input');
      fire(control, 'change');
    } else {
      this.place(path).node.setVal(text);
    }
    raiseFailures();
  }

  label(path, language) {
    const menu = this.form.langs.formLanguages;
    if (language && this.form.languages.length > 1) {
      menu.value = this.survey.languageMap[language] ?? language;
      fire(menu, 'change');
      raiseFailures();
    }
    const question = this.control(path).closest('.question');
    const label = question.querySelector('.question-label.active')?.cloneNode(true);
    for (const block of label?.querySelectorAll('br, h1, h2, h3, h4, h5, h6, li, p') ?? []) {
      block.after('\n');
    }
    return label?.textContent.trim() ?? '';
  }
}

window.record = new EnketoRecord();
