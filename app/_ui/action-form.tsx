"use client";

import { LoaderCircle } from "lucide-react";
import { printable } from "memkeep/protocol/text";
import { unstable_rethrow as rethrowRedirect } from "next/navigation";
import {
  type ComponentProps,
  type ReactNode,
  startTransition,
  type SubmitEvent,
  useActionState,
  useEffect,
  useOptimistic,
  useRef,
} from "react";
import { useFormStatus } from "react-dom";
import type { ActionResult } from "../_features/access/result.rules.ts";
import { Remark } from "./badge.tsx";
import { Button } from "./button.tsx";
import { Command } from "./command.tsx";
import { Checkbox } from "./field.tsx";

type Action = (previous: ActionResult | null, form: FormData) => Promise<ActionResult>;

const NO_ANSWER =
  "The dashboard did not answer, or could not do that. See that it is running, and try again.";

/** A server action whose failure is a message, so that the page and what was typed stay. */
function useAction(action: Action) {
  return useActionState(async (_previous: ActionResult | null, form: FormData) => {
    try {
      return await action(null, form);
    } catch (error) {
      rethrowRedirect(error);
      return { ok: false, message: NO_ANSWER };
    }
  }, null);
}

function FeedbackLine({ feedback }: { feedback: ActionResult | null }) {
  return (
    <div role="status" className="space-y-2 not-empty:mt-2">
      {feedback?.message && (
        <Remark tone={feedback.ok ? "emerald" : "red"}>{printable(feedback.message)}</Remark>
      )}
      {feedback?.reveal && <Command>{feedback.reveal}</Command>}
      {feedback?.alsoReveal?.map(({ label, text }) => (
        <div key={label} className="space-y-1">
          <p className="text-muted">{label}</p>
          <Command>{text}</Command>
        </div>
      ))}
    </div>
  );
}

interface ActionFormProps {
  action: Action;
  /** Sent along as hidden fields. */
  values?: Record<string, string>;
  /** A question to confirm first, for what cannot be undone. */
  confirm?: string;
  /** Feedback that is about something else is out of date, and is not shown. */
  current?: string[];
  /** Lays out the children. The feedback comes below them. */
  className?: string;
  children: ReactNode;
}

/** A form that runs a server action and says how it went. */
export function ActionForm(props: ActionFormProps) {
  const { action, values = {}, confirm, current, className, children } = props;
  // Only the bare action can be posted by a page whose scripts have not loaded.
  const [posted, post] = useActionState(action, null);
  const [answer, dispatch, isPending] = useAction(action);
  const feedback = answer ?? posted;
  const isOutdated = feedback?.about !== undefined && current?.includes(feedback.about) === false;
  const form = useRef<HTMLFormElement>(null);

  // Not by `reset()`, which would also turn a select back to its choice from before the save.
  useEffect(() => {
    if (!feedback?.ok) return;
    for (const input of form.current?.querySelectorAll("input") ?? []) {
      if (input.type === "checkbox" || input.type === "radio") input.checked = input.defaultChecked;
      else input.value = input.defaultValue;
    }
  }, [feedback]);

  // Left to itself, React would also clear the fields after a refusal.
  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (isPending || (confirm && !window.confirm(printable(confirm)))) return;
    const fields = new FormData(event.currentTarget, event.nativeEvent.submitter);
    startTransition(() => dispatch(fields));
  }

  return (
    <form ref={form} action={post} onSubmit={submit} className="min-w-0">
      {Object.entries(values).map(([name, value]) => (
        <input key={name} type="hidden" name={name} value={value} />
      ))}
      <div className={className}>{children}</div>
      <FeedbackLine feedback={isOutdated ? null : feedback} />
    </form>
  );
}

/** Stays enabled while its form is sent, because a disabled button drops the focus. */
export function SubmitButton({ children, ...props }: ComponentProps<typeof Button>) {
  const { pending } = useFormStatus();
  return (
    <Button type="submit" aria-disabled={pending} {...props}>
      {pending && <LoaderCircle className="motion-safe:animate-spin [&+svg]:hidden" />}
      {children}
    </Button>
  );
}

type ActionButtonProps = Pick<ActionFormProps, "action" | "values" | "confirm" | "current"> &
  ComponentProps<typeof Button>;

/** A form that is one button. One that asks first looks dangerous. */
export function ActionButton({ action, values, confirm, current, ...button }: ActionButtonProps) {
  return (
    <ActionForm action={action} values={values} confirm={confirm} current={current}>
      <SubmitButton variant={confirm ? "danger" : undefined} {...button} />
    </ActionForm>
  );
}

interface SavingCheckboxProps {
  action: Action;
  values: Record<string, string>;
  label: string;
  name: string;
  saved: boolean;
}

/** Saves each click in turn, and then shows what is saved. */
export function SavingCheckbox({ action, values, label, name, saved }: SavingCheckboxProps) {
  const [checked, showChecked] = useOptimistic(saved);
  const [feedback, dispatch] = useAction(action);

  function save(isOn: boolean) {
    const form = new FormData();
    for (const entry of Object.entries({ ...values, ...(isOn && { [name]: "on" }) }))
      form.set(...entry);
    startTransition(() => {
      showChecked(isOn);
      dispatch(form);
    });
  }

  return (
    <div className="py-1">
      <Checkbox label={label} checked={checked} onChange={(event) => save(event.target.checked)} />
      <FeedbackLine feedback={feedback} />
    </div>
  );
}
