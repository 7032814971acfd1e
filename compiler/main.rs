fn main() -> std::process::ExitCode {
    agentc_cli::run()
}
