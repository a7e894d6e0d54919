fn main() -> std::process::ExitCode {
    pde::main()
}
