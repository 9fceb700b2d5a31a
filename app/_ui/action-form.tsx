"use client";

import { LoaderCircle } from "lucide-react";
import {
  type ComponentProps,
  type ReactNode,
  startTransition,
  type SubmitEvent,
  useActionState,
  useEffect,
  useRef,
} from "react";
import { useFormStatus } from "react-dom";
import { Remark } from "./badge.tsx";
import { Button } from "./button.tsx";
import { Command } from "./command.tsx";

interface Feedback {
  ok: boolean;
  message?: string;
  /** Something to copy that is shown this once, such as a new token. */
  reveal?: string;
}

interface ActionFormProps {
  action: (previous: Feedback | null, form: FormData) => Promise<Feedback>;
  /** Sent along as hidden fields. */
  values?: Record<string, string>;
  /** A question to confirm first, for what cannot be undone. */
  confirm?: string;
  /** Lays out the children. The feedback comes below them. */
  className?: string;
  children: ReactNode;
}

/** A form that runs a server action and says how it went. */
export function ActionForm({ action, values = {}, confirm, className, children }: ActionFormProps) {
  const [feedback, dispatch, isPending] = useActionState(action, null);
  const form = useRef<HTMLFormElement>(null);

  // Not by `reset()`, which would also turn a select back to its choice from before the save.
  useEffect(() => {
    if (!feedback?.ok) return;
    for (const input of form.current?.querySelectorAll("input") ?? []) {
      if (input.type !== "checkbox" && input.type !== "radio") input.value = input.defaultValue;
    }
  }, [feedback]);

  // Left to itself, React would also clear the fields after a refusal.
  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (isPending || (confirm && !window.confirm(confirm))) return;
    const fields = new FormData(event.currentTarget, event.nativeEvent.submitter);
    startTransition(() => dispatch(fields));
  }

  return (
    <form ref={form} action={dispatch} onSubmit={submit} className="min-w-0">
      {Object.entries(values).map(([name, value]) => (
        <input key={name} type="hidden" name={name} value={value} />
      ))}
      <div className={className}>{children}</div>
      <div role="status" className="space-y-2 not-empty:mt-2">
        {feedback?.message && (
          <Remark tone={feedback.ok ? "emerald" : "red"}>{feedback.message}</Remark>
        )}
        {feedback?.reveal && <Command>{feedback.reveal}</Command>}
      </div>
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

type ActionButtonProps = Pick<ActionFormProps, "action" | "values" | "confirm"> &
  ComponentProps<typeof Button>;

/** A form that is one button. */
export function ActionButton({ action, values, confirm, ...button }: ActionButtonProps) {
  return (
    <ActionForm action={action} values={values} confirm={confirm}>
      <SubmitButton {...button} />
    </ActionForm>
  );
}
