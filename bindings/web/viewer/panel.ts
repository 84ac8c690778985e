// The page's controls. Names come from artists' files, so they only ever go into text nodes.

import type { Pack, Vec3 } from '../src/index.js';

export function element<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** Null takes the message away. */
export function say(message: string | null): void {
  Object.assign(element('message'), { hidden: message === null, textContent: message });
}

/** The switches of one pack. A tiled world gains them as its tiles arrive. */
export class Switches {
  private readonly names = new Set<string>();

  constructor(private readonly pack: Pack, private readonly onChange: () => void) {
    for (const list of [element('lights'), element('doors')]) {
      for (const label of list.querySelectorAll('label')) label.remove();
      list.hidden = true;
    }
    this.update();
  }

  private add(list: string, name: string, checked: boolean, set: (on: boolean) => void): void {
    if (this.names.has(`${list} ${name}`)) return;
    this.names.add(`${list} ${name}`);
    const box = Object.assign(document.createElement('input'), { type: 'checkbox', checked });
    box.addEventListener('change', () => {
      set(box.checked);
      this.onChange();
    });
    const label = document.createElement('label');
    label.append(box, ` ${name}`);
    element(list).append(label);
    element(list).hidden = false;
  }

  update(): void {
    const { pack } = this;
    for (const { name, factor } of pack.lightGroups) {
      const isOn = factor.some((part) => part > 0);
      const lit: Vec3 = isOn ? factor : [1, 1, 1];
      this.add('lights', name, isOn, (on) => pack.setLightGroup(name, on ? lit : 0));
    }
    for (const { name } of pack.nodes().filter((node) => node.door)) {
      this.add('doors', name, false, (open) => {
        pack.setDoor(name, open);
        pack.setEnabled(name, !open);
      });
    }
  }
}
