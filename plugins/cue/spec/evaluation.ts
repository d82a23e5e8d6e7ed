import {
  addressOf,
  parsePath,
  type Address,
  type Attributes,
  type Deferred,
  type Evaluated,
  type Evaluation,
  type Marked,
  type Path,
  type Position,
  type SpecNode,
} from "../../../kernel/index.ts";
import type * as host from "../eval/host.ts";
import { fromSyntax } from "../load/problem.ts";
import { parseExpression } from "../syntax/parser.ts";
import { Source } from "../syntax/source.ts";
import {
  deferredParts,
  isDiscoverable,
  originsInData,
  specNode,
  survey,
  type Declared,
  type Survey,
} from "./discovery.ts";
import type { AddressTest } from "./hidden-origins.ts";
import { inspect } from "./inspection.ts";
import { awaitingMoves, groupOriginsOf } from "./lifecycle.ts";
import { evaluateNode, evaluatePlain, exportSettings } from "./node-value.ts";
import { writtenAt, type Mistake, type Reporter } from "./reporter.ts";
import { nodeAt, type Hosted, type Node, type Role } from "./role.ts";
import type { Supplies } from "./supplies.ts";

export class SpecEvaluation implements Evaluation {
  /** What the last `discover` found, unless a refresh has outdated it. */
  readonly #declared = new Map<Address, Declared>();
  #origins: Survey["origins"] = new Map();
  readonly #hiddenOrigins = new Map<boolean, AddressTest>();
  #hasFailed = false;
  #deferredAt = new Set<host.BlockedPart["position"]>();

  constructor(
    private readonly cue: host.Evaluation<Role>,
    private readonly supplies: Supplies,
    private readonly reporter: Reporter,
    private readonly findHiddenOrigins: (isAnyInData: boolean) => AddressTest,
  ) {}

  supply(address: Address, value: Marked<Attributes>): void {
    this.supplies.values.set(address, value);
    this.cue.update(address);
  }

  discover(): { nodes: SpecNode[]; deferred: Deferred[] } {
    return this.reporter.guard(() => {
      const { declared, blocked, broken } = this.#survey();
      const nodes = [];
      const mistakes: Mistake[] = [];
      for (const each of declared) {
        const found = specNode(each.node, each.hosted);
        if ("kind" in found) {
          nodes.push(found);
          this.#declared.set(found.address, each);
        } else mistakes.push(found);
      }
      // A node that an error hides would look removed, and be destroyed.
      if (broken.length > 0 || mistakes.length > 0) {
        mistakes.push(...this.#mistakesOutsideNodes(), ...broken.flatMap((node) => node.export().problems));
        for (const { hosted } of declared) this.#evaluate(hosted.path, mistakes);
        this.reporter.refuse(mistakes, this.cue.root);
      }
      return { nodes, deferred: this.#deferred(blocked) };
    });
  }

  evaluate(address: Address): Evaluated {
    return this.reporter.guard(() => {
      const mistakes: Mistake[] = [];
      const declared = this.#declared.get(address);
      const evaluated = declared
        ? this.#evaluate(declared.hosted.path, mistakes, declared.node)
        : this.#evaluate(this.#pathOf(address), mistakes);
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

  inspect(expression?: string): Marked {
    return this.reporter.guard(() => {
      const { declared } = this.#survey();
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

  #deferred(blocked: Survey["blocked"]): Deferred[] {
    if (blocked.length === 0) return [];
    const inData = originsInData(this.cue.root, this.#origins);
    const isAnyInData = inData.length > 0;
    const isWritten = this.#hiddenOrigins.get(isAnyInData) ?? this.findHiddenOrigins(isAnyInData);
    this.#hiddenOrigins.set(isAnyInData, isWritten);
    return awaitingMoves(deferredParts(blocked, this.reporter), this.#origins, inData, isWritten);
  }

  #pathOf(address: Address): Path {
    return this.#declared.get(address)?.hosted.path ?? parsePath(address) ?? [];
  }

  #refresh(): boolean {
    const hasChanged = this.cue.refresh();
    if (hasChanged) this.#declared.clear();
    return hasChanged;
  }

  #survey(): Survey {
    this.#refresh();
    const found = survey(this.cue.root);
    this.#deferredAt = new Set(found.blocked.map((part) => part.position));
    this.#origins = found.origins;
    return found;
  }

  #evaluate(path: Path, mistakes: Mistake[], node = nodeAt(this.cue.root, path)): Evaluated | undefined {
    const hosted = node?.hosted();
    const plain = node && hosted && evaluatePlain(node, hosted.tag, this.#defers, mistakes);
    if (plain) return this.#withGroups(plain, node, hosted, mistakes);
    const exported = node && exportSettings(node);
    if ((!hosted || exported?.stale) && this.#refresh()) return this.#evaluate(path, mistakes);
    if (node && hosted && exported) {
      const evaluated = evaluateNode(node, hosted.tag, exported, this.#defers, mistakes);
      return this.#withGroups(evaluated, node, hosted, mistakes);
    }
    const problems = exported?.problems ?? [];
    mistakes.push(
      ...(problems.length > 0 ? problems : [{ path, message: "the spec no longer declares this" }]),
    );
    return undefined;
  }

  #withGroups(evaluated: Evaluated, node: Node, { path, tag }: Hosted, mistakes: Mistake[]): Evaluated {
    const groups = tag.kind === "data" ? node.wholes().map(addressOf) : [];
    if (groups.length > 0) return { ...evaluated, groups };
    if (this.#origins.size === 0 || tag.kind !== "resource") return evaluated;
    return { ...evaluated, groupFrom: groupOriginsOf(path, this.#origins, mistakes) };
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
