//! `tagcube run`.

use tagcube_service::Encoded;

use super::scope::Scope;
use crate::context::Context;
use crate::exit::Exit;
use crate::rank::first_recommendations;

/// Sync, harvest, scrape, import and index, then show a few recommendations
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagcube run\n  tagcube run --quiet --max-time 50m    (from cron)")]
pub struct Run {
    #[command(flatten)]
    scope: Scope,
}

impl Run {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        let ((exit, encoded), mut context) = (context.run(&self.scope.options(context)?)?, context.clone());
        if encoded == Encoded::Stopped {
            context
                .ui
                .note("Not all titles are encoded yet. The next `tagcube run` or `tagcube index` continues.");
            // Ranking with the model would encode its candidates, and so keep running after the stop.
            context.service.config.text.model = None;
        }
        first_recommendations(&context).map(|()| exit)
    }
}
