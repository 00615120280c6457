//! Makes a sequence from its seed, runs it, and shrinks it if it fails.

use std::fmt;
use std::rc::Rc;

use super::abilities::Abilities;
use super::commands::{self, Command, Create, KINDS, Look};
use super::plan::Plan;
use super::raw::Host;
use super::tally::Tally;
use super::texture::Texture;
use super::world::World;

pub const STEPS: u32 = 25;

pub struct Sequence {
    seed: u32,
    abilities: Abilities,
    commands: Vec<Rc<dyn Command>>,
}

pub struct Failure {
    error: anyhow::Error,
    textures: Vec<Texture>,
    /// Up to the one that failed.
    commands: Vec<Rc<dyn Command>>,
}

impl Sequence {
    pub fn new(seed: u32, abilities: Abilities) -> Self {
        let mut plan = Plan::new(seed, abilities);
        let create = |texture: &Texture| Rc::new(Create(*texture)) as Rc<dyn Command>;
        // A mutable texture waits for its first use, since a look can change how a driver keeps it.
        let immutable = plan.textures.iter().filter(|each| !each.is_mutable);
        let mut commands: Vec<_> = immutable.map(create).collect();
        for _ in 0..STEPS {
            // A look makes the driver do what it has put off, so some commands follow without one.
            let count = plan.random.usize(1..=3);
            commands.extend(std::iter::repeat_with(|| commands::any(&mut plan)).take(count));
            commands.push(Rc::new(Look));
        }
        Self { seed, abilities, commands }
    }

    /// Runs it on a new device and a new blitter.
    pub fn run(&self, host: &Host<'_>, tally: &mut Tally, is_shown: bool) -> Result<(), Failure> {
        KINDS.iter().for_each(|kind| tally.count(kind.name, false));
        let mut world = World::new(host, self.abilities, self.seed, tally);
        let mut commands = Vec::new();
        let outcome = self.commands.iter().try_for_each(|command| {
            if is_shown {
                println!("{command:?}");
            }
            commands.push(command.clone());
            command.run(&mut world)?;
            host.check_errors()
        });
        let textures = world.history.clone();
        world.destroy();
        outcome.and(host.check_errors()).map_err(|error| Failure { error, textures, commands })
    }

    /// Leaves out commands, and parts of them, for as long as the rest still fails.
    pub fn shrink(&self, host: &Host<'_>, mut failure: Failure) -> Failure {
        let fails = |mut commands: Vec<Rc<dyn Command>>| {
            commands.push(Rc::new(Look));
            Self { commands, ..*self }.run(host, &mut Tally::default(), false).err()
        };
        for length in [32, 16, 8, 4, 2, 1, 1] {
            // The last command is the one that fails.
            let mut end = failure.commands.len() - 1;
            while end > 0 {
                let (start, mut fewer) = (end.saturating_sub(length), failure.commands.clone());
                fewer.drain(start..end);
                failure = fails(fewer).unwrap_or(failure);
                end = start.min(failure.commands.len() - 1);
            }
        }
        loop {
            let commands = &failure.commands;
            let mut simpler = commands.iter().enumerate().flat_map(|(at, command)| {
                let replace = move |by| [&commands[..at], &[by], &commands[at + 1..]].concat();
                command.simpler().into_iter().map(replace)
            });
            let Some(smaller) = simpler.find_map(fails) else { return failure };
            failure = smaller;
        }
    }
}

impl Failure {
    pub fn summary(&self) -> String {
        format!("{:#}", self.error).lines().next().unwrap_or_default().to_owned()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, to: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(to, "{:#}\nwith these textures:", self.error)?;
        self.textures.iter().try_for_each(|each| writeln!(to, "  {}", each.describe()))?;
        writeln!(to, "at the last of these commands:")?;
        self.commands.iter().try_for_each(|each| writeln!(to, "  {each:?}"))
    }
}
