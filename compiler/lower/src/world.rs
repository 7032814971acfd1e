//! The world's own changes, and fairness.

use agentc_rules::{Event, ExprId, Fairness, FairnessOrigin, Statement};
use agentc_syntax::ast::{self, ItemKind, MemberKind};

use super::scope::{Reader, Scope};
use super::select::instance_name;
use super::{Fallible, Lowerer};

impl<'p> Lowerer<'p> {
    pub(super) fn lower_world(&mut self) {
        for (kind, scope) in self.items() {
            match kind {
                ItemKind::World(members) => {
                    members.iter().for_each(|member| {
                        self.attempt(|lowerer| lowerer.world_member(member, &scope))
                    });
                }
                &ItemKind::Fairness { holds, when } => {
                    self.attempt(|lowerer| lowerer.fairness(holds, when, &scope))
                }
                _ => {}
            }
        }
    }

    fn world_member(&mut self, member: &'p ast::Member, scope: &Scope<'p>) -> Fallible<()> {
        let mut block = Vec::new();
        match &member.kind {
            MemberKind::Init(expr) => {
                let condition = self.condition(*expr, scope, Reader::Guard)?;
                self.flush(&mut block);
                self.model.init.extend(block.into_iter().chain([Statement::Assume(condition)]));
                self.model.init_spans.push(scope.span(member.loc));
            }
            MemberKind::EveryTick(body) => {
                self.statements(body, scope, Reader::Act, &mut block)?;
                self.model.every_tick.append(&mut block);
            }
            &MemberKind::Event { fair, ref rule } => {
                let span = scope.span(rule.name.loc);
                for instance in self.instances(&rule.parameters, scope, span)? {
                    let guard = self.when(rule.when, &instance.scope, Reader::Act)?;
                    self.flush(&mut block);
                    let body = if guard == ExprId::FALSE {
                        Vec::new()
                    } else {
                        self.block(&rule.body, &instance.scope, Reader::Act)?
                    };
                    let name = instance_name(&rule.name.text, &instance.indices, ['(', ')']);
                    let declaration = scope.span(member.loc);
                    let declared_name = rule.name.text.clone();
                    self.model.events.push(Event {
                        declared_name,
                        name,
                        guard,
                        body,
                        fair,
                        declaration,
                        span,
                    });
                }
                self.model.event_checks.append(&mut block);
            }
            _ => {}
        }
        Ok(())
    }

    fn fairness(
        &mut self,
        holds: ast::ExprId,
        when: Option<ast::ExprId>,
        scope: &Scope<'p>,
    ) -> Fallible<()> {
        let holds = self.condition(holds, scope, Reader::Tick)?;
        let when = when.map(|when| self.condition(when, scope, Reader::Tick)).transpose()?;
        self.flush_to_tick();
        self.model.fairness.push(Fairness {
            when,
            holds,
            origin: FairnessOrigin::Declared,
            span: scope.span(scope.tree().loc),
        });
        Ok(())
    }
}
