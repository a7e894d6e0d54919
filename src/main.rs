fn main() {
    pde::main()
}
