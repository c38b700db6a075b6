// The page owns the state. Every action sends all of it, with a number, and only the answer to the
// latest action is shown.
$(function () {
  const state = { action: 0, node: Number($("#node").val()), moves: [], draw: 1 };
  let percents = [];
  // The control that the user has begun to change, which an answer must leave alone.
  let inUse = null;

  const figure = (percent) => String(Number(percent.toPrecision(3)));
  const logit = (percent) => Math.log(percent / (100 - percent));
  const onSlider = () => Number(figure(100 / (1 + Math.exp(-$("#slider").val()))));
  const tileOf = (node) => $(`.tile[data-node="${node}"]`);

  function showState() {
    const move = state.moves.find((each) => each.node === state.node);
    const percent = move ? move.percent : percents[state.node - 1];
    $("#node").val(state.node);
    $(".tile").removeClass("chosen");
    tileOf(state.node).addClass("chosen");
    if (percent !== undefined && inUse === null) {
      $("#mean").val(move ? percent : figure(percent));
      $("#slider").val(logit(percent));
    }
    const moved = state.moves.map((each) => `${tileOf(each.node).attr("title")} to ${each.percent}%`);
    $("#moved").text(moved.length ? `Moved: ${moved.join("; ")}.` : "No node has been moved.");
  }

  function act(change) {
    inUse = null;
    Object.assign(state, change, { action: state.action + 1 });
    showState();
    $("#download").addClass("disabled");
    Shiny.setInputValue("state", state, { priority: "event" });
  }

  function move(percent) {
    const others = state.moves.filter((each) => each.node !== state.node);
    act(percent > 0 && percent < 100 ? { moves: [...others, { node: state.node, percent }] } : {});
  }

  // From pale blue for the rarest nodes, through yellow, to orange for the largest.
  function colour(percent) {
    const level = Math.min(1, Math.max(0, (Math.log10(percent) + 3) / 5));
    return `hsl(${230 - 210 * level}, 75%, ${92 - 30 * level}%)`;
  }

  Shiny.addCustomMessageHandler("answer", function (answer) {
    if (answer.action !== state.action) return;
    percents = answer.percents;
    state.moves = state.moves.slice(state.moves.length - answer.n_moves);
    percents.forEach(function (percent, i) {
      tileOf(i + 1).css("background", colour(percent)).find("b").text(`${figure(percent)}%`);
    });
    $("#summary").text(answer.summary).attr("data-action", answer.action);
    $("#download").removeClass("disabled");
    showState();
  });

  $("#node").on("change", () => act({ node: Number($("#node").val()) }));
  $(".tile").on("click", (event) => act({ node: Number(event.currentTarget.dataset.node) }));
  $("#mean, #slider").on("input", (event) => (inUse = event.target));
  $("#slider").on("input", () => $("#mean").val(onSlider()));
  $("#slider").on("change", () => move(onSlider()));
  $("#mean").on("change", () => move(Number($("#mean").val())));
  $("#reset").on("click", () => act({ moves: [] }));
  $("#redraw").on("click", () => act({ draw: state.draw + 1 }));
  // Shiny takes no input until its session has started.
  const start = () => setTimeout(() => act({}));
  $(document).on("shiny:sessioninitialized", start);
});
