// What the two engines' records share. Fields go by their paths.
// An engine adds load, save, text, store, label, isShown, isRequired, isReadOnly and isValid.

// Web Forms keeps 20 decimal places.
const isSame = (a, b) => a === b || (a !== '' && b !== '' && Math.abs(a - b) < 1e-19);

export class Record {
  /** Take one step, and give its result and the watched fields as JSON. */
  async perform(step, args) {
    try {
      return JSON.stringify({
        result: await this[step](...args),
        values: this.values.map((path) => (this.isShown(path) ? this.text(path) : '')),
        visible: this.visible.map((path) => this.isShown(path)),
      });
    } catch (error) {
      return JSON.stringify({ error: error.message || String(error) });
    }
  }

  async open(xml, values, visible) {
    Object.assign(this, { xml, values, visible });
    await this.startAgain();
  }

  async startAgain() {
    await this.load();
  }

  async reopen() {
    await this.load(await this.save());
  }

  /** A web form keeps a refused answer and marks it, so the one before it is put back. */
  async enter(path, text) {
    if (this.isReadOnly(path)) return false;
    const before = this.text(path);
    await this.store(path, text);
    const isAccepted = isSame(this.text(path), text) && (await this.isValid(path));
    if (!isAccepted) await this.store(path, before);
    return isAccepted;
  }

  close() {}
}
