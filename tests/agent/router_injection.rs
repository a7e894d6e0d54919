//! 1. An agent uses the router that it is given, and no other.

use pde::agent::*;

use crate::script::*;

#[test]
fn the_given_router_gets_the_task_and_its_reply_is_the_answer() {
    let router = ScriptedRouter::new([Reply::text("All clear").tokens(12, 3)]);
    let answer = Agent::new("reviewer").router(&router).run("Review the change", &Context::new()).unwrap();
    assert_eq!((&*answer.text, answer.turns, answer.input_tokens, answer.output_tokens), ("All clear", 1, 12, 3));
    assert_eq!(router.calls().len(), 1);
    assert_eq!(words(&router.messages()[1]), "Review the change");
}

#[test]
fn each_agent_keeps_to_its_own_router() {
    let (first, second) = (ScriptedRouter::saying(["one"]), ScriptedRouter::saying(["two"]));
    let agents = [Agent::new("a").router(&first), Agent::new("b").router(&second)];
    assert_eq!(run(&agents[1]).unwrap().text, "two");
    assert_eq!((first.calls().len(), second.calls().len()), (0, 1));
    assert_eq!(run(&agents[0]).unwrap().text, "one");
}

#[test]
fn agents_share_a_router_but_no_conversation() {
    let router = ScriptedRouter::saying(["one", "two"]);
    for role in ["writer", "editor"] {
        run(&Agent::new(role).router(&router)).unwrap();
        assert_eq!(roles(&router.messages()), ["system", "user"]);
        assert!(words(&router.messages()[0]).contains(role));
    }
}

#[test]
fn the_routers_error_is_the_agents() {
    struct Broken;
    impl Router for Broken {
        fn complete(&self, _: &Request, _: &Context) -> Result<Reply, Error> {
            Err(Error::Providers(vec![("mine".into(), "out of order".into())]))
        }
    }
    let error = run(&Agent::new("a").router(&Broken)).unwrap_err();
    assert_eq!(error.to_string(), "no provider answered: mine: out of order");
}
