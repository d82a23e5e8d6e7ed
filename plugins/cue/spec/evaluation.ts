import {
  parsePath,
  type Address,
  type Attributes,
  type BareImport,
  type CheckResult,
  type Deferred,
  type Evaluated,
  type Evaluation,
  type Fingerprinter,
  type Marked,
  type Path,
  type Position,
  type ProviderRequirement,
  type ProvisionerStep,
  type Removal,
  type SpecNode,
  type SpecRequest,
} from "../../../kernel/index.ts";
import { fromSyntax } from "../load/problem.ts";
import { parseExpression } from "../syntax/parser.ts";
import { Source } from "../syntax/source.ts";
import { addressOf } from "./addresses.ts";
import { bareImportsAmong } from "./bare-imports.ts";
import { isCheck, resultOf } from "./checks.ts";
import {
  isDiscoverable,
  secretsInAddresses,
  specNode,
  discover,
  type Declared,
  type Discovery,
} from "./discovery.ts";
import { Ephemerals } from "./ephemerals.ts";
import { fingerprinterOf } from "./fingerprints.ts";
import { Forgotten } from "./forgotten.ts";
import { Groups } from "./groups.ts";
import { inspect } from "./inspection.ts";
import { awaitingMoves } from "./moves.ts";
import { evaluateNode, evaluatePlain, exportSettings, type Surroundings } from "./node-value.ts";
import { stepsIn } from "./provisioners.ts";
import { writtenAt, type Mistake, type Reporter } from "./reporter.ts";
import { missedVersions } from "./requirements.ts";
import { isTyped, nodeAt, PROVISIONERS, type Hosted, type Node, type Role } from "./role.ts";
import { misspeltHolders, strayFields, type Mentions } from "./stray-fields.ts";
import type { Supplies } from "./supplies.ts";
import type { Survey } from "./units/survey.ts";
import type * as host from "../eval/host.ts";

export class SpecEvaluation implements Evaluation {
  /** What the last `discover` found, unless a refresh has outdated it. */
  readonly #declared = new Map<Address, Declared>();
  #groups: Groups | undefined;
  #forgotten: Forgotten | undefined;
  #ephemerals = new Ephemerals({ declared: [] });
  #checks: readonly Path[] = [];
  #hasFailed = false;
  #deferredAt = new Set<host.BlockedPart["position"]>();

  constructor(
    private readonly cue: host.Evaluation<Role>,
    private readonly supplies: Supplies,
    private readonly reporter: Reporter,
    private readonly mentions: Mentions,
    private readonly requirements: readonly ProviderRequirement[],
    private readonly betrays: SpecRequest["betrays"],
    private readonly survey?: Survey,
  ) {}

  supply(address: Address, value: Marked<Attributes>): void {
    // No message may quote any part of an ephemeral resource, since plans and the log keep messages.
    const isEphemeral = this.#declared.get(address)?.hosted.tag.kind === "ephemeral";
    this.supplies.values.set(address, isEphemeral ? { value: value.value, sensitive: [[]] } : value);
    this.supplies.hasEchoes ||= value.echoes !== undefined;
    this.cue.update(address);
  }

  discover(): { nodes: SpecNode[]; deferred: Deferred[] } {
    return this.reporter.guard(() => {
      const { declared, blocked, broken, metaFields, groups } = this.#latestDiscovery();
      const nodes = [];
      const mistakes: Mistake[] = [];
      for (const each of declared) {
        if (isCheck(each.hosted)) continue;
        const found = specNode(each.node, each.hosted);
        if ("kind" in found) {
          nodes.push(found);
          this.#declared.set(found.address, each);
        } else mistakes.push(found);
      }
      mistakes.push(...missedVersions(declared, this.requirements));
      mistakes.push(...this.#ephemerals.decidedBy(blocked));
      this.#forgotten = new Forgotten(this.cue.root, declared, mistakes);
      // An error may hide what makes a struct a group.
      if (broken.length === 0)
        mistakes.push(
          ...strayFields(metaFields, groups, this.mentions),
          ...misspeltHolders(metaFields, this.cue.root, groups, this.mentions),
          ...groups.mistakes(),
        );
      // A node that an error hides would look removed, and be destroyed.
      if (broken.length > 0 || mistakes.length > 0) {
        mistakes.push(...this.#mistakesOutsideNodes(), ...broken.flatMap((node) => node.export().problems));
        for (const { hosted } of declared) this.#evaluate(hosted.path, mistakes);
        this.reporter.refuse(mistakes, this.cue.root);
      }
      return { nodes, deferred: awaitingMoves(blocked, groups, this.reporter) };
    });
  }

  evaluate(address: Address): Evaluated {
    return this.reporter.guard(() => {
      const mistakes: Mistake[] = [];
      const declared = this.#declared.get(address);
      const evaluated = declared
        ? this.#evaluate(declared.hosted.path, mistakes, declared.node)
        : this.#evaluate(this.#pathOf(address), mistakes);
      if (evaluated) this.survey?.evaluated(address, evaluated);
      if (evaluated && mistakes.length === 0) return evaluated;
      // This run will not get as far as `check`.
      const others = this.#hasFailed ? [] : this.#mistakesOutsideNodes();
      this.#hasFailed = true;
      throw this.reporter.error([...mistakes, ...others], this.cue.root);
    });
  }

  check(): void {
    this.reporter.guard(() => {
      this.#refresh();
      this.reporter.refuse(this.#mistakesOutsideNodes(), this.cue.root);
    });
  }

  checks(): CheckResult[] {
    if (this.#checks.length === 0) return [];
    return this.reporter.guard(() => {
      this.#refresh();
      const { root } = this.cue;
      return this.#checks
        .flatMap((path) => nodeAt(root, path) ?? [])
        .map((node) => resultOf(node, root, this.reporter));
    });
  }

  inspect(expression?: string): Marked {
    return this.reporter.guard(() => {
      const { declared } = this.#latestDiscovery();
      const mistakes: Mistake[] = [];
      const node = expression === undefined ? this.cue.root : this.#evaluateExpression(expression);
      const value = inspect(node, {
        root: this.cue.root,
        declared,
        supplied: this.supplies.values,
        mistakes,
      });
      this.reporter.refuse(mistakes, this.cue.root);
      return value;
    });
  }

  locate(address: Address, path: Path = []): Position | undefined {
    const [position] = this.reporter.guard(() =>
      writtenAt(this.cue.root, [...this.#pathOf(address), ...path]),
    );
    return position && this.reporter.position(position);
  }

  removalOf(address: Address): Removal | undefined {
    if (!this.#forgotten) this.discover();
    return this.#forgotten?.has(address) ? { forget: true } : undefined;
  }

  stepsOf(address: Address, when: ProvisionerStep["when"], self: Marked<Attributes>): ProvisionerStep[] {
    if (!this.#withSteps(address)) return [];
    const { values } = this.supplies;
    const supplied = values.get(address);
    this.supply(address, self);
    try {
      return this.#steps(address, when);
    } finally {
      if (supplied) values.set(address, supplied);
      else values.delete(address);
      this.cue.update(address);
    }
  }

  allSteps(): ProvisionerStep[] {
    return [...this.#declared.keys()]
      .filter((address) => this.#withSteps(address))
      .flatMap((address) => this.#steps(address));
  }

  bareImports(): BareImport[] {
    return this.reporter.guard(() => {
      const mistakes: Mistake[] = [];
      const found = bareImportsAmong([...this.#declared.values()], mistakes);
      this.reporter.refuse(mistakes, this.cue.root);
      return found;
    });
  }

  fingerprinter(): Fingerprinter {
    this.reporter.guard(() => this.#refresh());
    return fingerprinterOf(this.cue, (address) => this.#pathOf(address));
  }

  #withSteps(address: Address): Node | undefined {
    const node = this.#declared.get(address)?.node ?? nodeAt(this.cue.root, this.#pathOf(address));
    const { name, tag } = node?.hosted() ?? {};
    return name === address && tag?.kind === "resource" && node?.child(PROVISIONERS) ? node : undefined;
  }

  #steps(address: Address, when?: ProvisionerStep["when"]): ProvisionerStep[] {
    return this.reporter.guard(() => {
      this.#refresh();
      const [node, mistakes]: [Node | undefined, Mistake[]] = [this.#withSteps(address), []];
      const steps = node ? stepsIn(node, when, this.#ephemerals.areReadBy, this.reporter, mistakes) : [];
      this.reporter.refuse(mistakes, this.cue.root);
      return steps;
    });
  }

  #pathOf(address: Address): Path {
    return this.#declared.get(address)?.hosted.path ?? parsePath(address) ?? [];
  }

  #refresh(): boolean {
    const hasChanged = this.cue.refresh();
    if (hasChanged) this.#declared.clear();
    return hasChanged;
  }

  #latestDiscovery(): Discovery & { groups: Groups } {
    this.#refresh();
    const found = discover(this.cue.root);
    if (this.supplies.hasEchoes) this.reporter.refuse(secretsInAddresses(this.cue.root, found, this.betrays));
    this.#deferredAt = new Set(found.blocked.map((part) => part.position));
    this.#ephemerals = new Ephemerals(found);
    this.#checks = found.declared.flatMap(({ hosted }) => (isCheck(hosted) ? [hosted.path] : []));
    this.#groups = new Groups(this.cue.root, found);
    this.survey?.discovered(found, this.#groups);
    return { ...found, groups: this.#groups };
  }

  #evaluate(path: Path, mistakes: Mistake[], node = nodeAt(this.cue.root, path)): Evaluated | undefined {
    const hosted = node?.hosted();
    const around = this.#surroundingsOf(hosted);
    const plain = node && hosted && evaluatePlain(node, hosted.tag, around, mistakes);
    if (plain)
      return this.#ephemerals.confined(withWholes(plain, node, hosted, around), node, hosted.tag, mistakes);
    const exported = node && exportSettings(node);
    if ((!hosted || exported?.stale) && this.#refresh()) return this.#evaluate(path, mistakes);
    if (node && hosted && exported) {
      const evaluated = evaluateNode(node, hosted.tag, exported, around, mistakes);
      return this.#ephemerals.confined(
        withWholes(evaluated, node, hosted, around),
        node,
        hosted.tag,
        mistakes,
      );
    }
    const problems = exported?.problems ?? [];
    mistakes.push(
      ...(problems.length > 0 ? problems : [{ path, message: "the spec no longer declares this" }]),
    );
    return undefined;
  }

  #surroundingsOf(hosted: Hosted | undefined): Surroundings {
    const around = hosted && isTyped(hosted.tag) ? this.#groups?.around(hosted.path) : undefined;
    return { defers: this.#defers, groups: around?.groups ?? [], guards: around?.guards ?? [] };
  }

  /** A copy of a deferred part, as in `$depends_on: [group]`, stands elsewhere but is written at the same place. */
  readonly #defers = (part: host.BlockedPart): boolean =>
    this.#deferredAt.has(part.position) || (isDiscoverable(this.cue.root, part.path) && part.mayHost());

  #mistakesOutsideNodes(): readonly Mistake[] {
    return this.cue.root.validate({ concrete: true, skipDeclared: true });
  }

  #evaluateExpression(text: string): Node {
    const { expr, errors } = parseExpression(new Source("(expression)", text));
    this.reporter.refuse(errors.map(fromSyntax));
    return this.cue.evaluate(expr);
  }
}

function withWholes(evaluated: Evaluated, node: Node, { tag }: Hosted, around: Surroundings): Evaluated {
  if (tag.kind !== "data") return evaluated;
  const takers = [node, ...around.groups.flatMap((group) => group.child("$depends_on") ?? [])];
  const groups = [...new Set(takers.flatMap((taker) => taker.wholes().map(addressOf)))];
  return groups.length > 0 ? { ...evaluated, groups } : evaluated;
}
