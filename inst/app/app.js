// The page owns the state, and shows each action at once. R does one thing at a time, so the page
// asks for one thing at a time, and always for the latest: first the sample, then its plot.
$(function () {
  const state = { node: Number($("#node").val()), moves: [], draw: 1 };
  // The server's last answer: each node's mean in `percents`, and its `counts` in the sample.
  let sample = null;
  let plotted = null;
  let asked = { start: true };
  let notice = "";
  let lastAction = 0;
  let timer = null;
  let wantsDownload = false;
  // Whether the user has begun to change the mean, which an answer must leave alone.
  let isEditing = false;

  const figure = (percent) => String(Number(percent.toPrecision(3)));
  const logit = (percent) => Math.log(percent / (100 - percent));
  const onSlider = () => Number(figure(100 / (1 + Math.exp(-$("#slider").val()))));
  const tileOf = (node) => $(`.tile[data-node="${node}"]`);
  const nameOf = (node) => tileOf(node).attr("title");
  const describeMoves = (moves) =>
    moves.map((each) => `${nameOf(each.node)} to ${each.percent}%`).join("; ");
  const sampleKey = () => JSON.stringify([state.moves, state.draw]);
  const plotKey = () => JSON.stringify([sample && sample.number, state.node]);
  const hasSample = () => sample !== null && sample.key === sampleKey();

  function describeSample() {
    const parent = Number(tileOf(state.node).attr("data-parent"));
    const of = (node) =>
      figure((100 * sample.counts[state.node - 1]) / Math.max(1, sample.counts[node - 1]));
    const ofParent = parent > 1 ? `, and ${of(parent)}% of ${nameOf(parent)}` : "";
    return `In this sample it is ${of(1)}% of all events${ofParent}.`;
  }

  function show() {
    const move = state.moves.find((each) => each.node === state.node);
    const percent = move ? move.percent : sample && sample.percents[state.node - 1];
    $("#node").val(state.node);
    $(".tile.chosen").removeClass("chosen");
    tileOf(state.node).addClass("chosen");
    if (percent && !isEditing) {
      // What the user has selected to type over stays selected.
      const box = $("#mean")[0];
      const isSelected = document.activeElement === box && box.selectionStart < box.selectionEnd;
      $(box).val(move ? percent : figure(percent)).attr("aria-invalid", false);
      if (isSelected) box.select();
      $("#slider").val(logit(percent));
    }
    const mean = move || hasSample() ? ` mean ${move ? percent : figure(percent)}% of all events.` : "";
    const counted = hasSample() ? describeSample() : "Drawing a sample...";
    $("#summary").text(`${nameOf(state.node)}:${mean} ${counted}`);
    $("#moved").text(
      state.moves.length ? `Moved: ${describeMoves(state.moves)}.` : "No node has been moved."
    );
    $("#notice").text(notice);
    $("#plot").toggleClass("stale", !hasSample() || plotted !== plotKey());
  }

  // A plot takes R a second or two, so it waits for a pause.
  function ask() {
    clearTimeout(timer);
    if (asked !== null) return;
    const wait = lastAction + 500 - Date.now();
    if (!hasSample()) {
      asked = { moves: state.moves, key: sampleKey() };
      Shiny.setInputValue("moves", { all: state.moves }, { priority: "event" });
    } else if (wantsDownload) {
      wantsDownload = false;
      $("#download")[0].click();
      ask();
    } else if (plotted !== plotKey() && wait > 0) {
      timer = setTimeout(ask, wait);
    } else if (plotted !== plotKey()) {
      asked = { plot: plotKey() };
      Shiny.setInputValue("plotted", { node: state.node, sample: sample.number }, { priority: "event" });
    }
  }

  function act(change) {
    isEditing = false;
    notice = "";
    lastAction = Date.now();
    Object.assign(state, change);
    show();
    ask();
  }

  function move(percent) {
    const others = state.moves.filter((each) => each.node !== state.node);
    act({ moves: [...others, { node: state.node, percent }] });
  }

  // NaN for anything but one number, with a decimal point or comma.
  function typedMean() {
    const found = $("#mean").val().match(/^\s*(\d*[.,]?\d*(e-?\d+)?)\s*%?\s*$/i);
    return found && found[1] !== "" ? Number(found[1].replace(",", ".")) : NaN;
  }

  // Whether the box holds a mean. If not, its text stays to be corrected.
  function takeTyped() {
    const percent = typedMean();
    const isValid = percent > 0 && percent < 100;
    if (isValid) {
      move(percent);
    } else {
      isEditing = true;
      notice = "The mean must be a number above 0 and below 100, so it has not been moved.";
      $("#mean").attr("aria-invalid", true);
      show();
    }
    return isValid;
  }

  // An arrow key changes the second digit that counts.
  function step(event) {
    const sign = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    const percent = typedMean();
    if (!sign || !(percent > 0 && percent < 100)) return;
    event.preventDefault();
    const size = 10 ** (Math.floor(Math.log10(percent * (1 + sign * 1e-9))) - 1);
    const next = Number((percent + sign * size).toPrecision(12));
    if (next < 100) move(next);
  }

  // From pale blue for the rarest nodes, through yellow, to orange for the largest.
  function colour(percent) {
    const level = Math.min(1, Math.max(0, (Math.log10(percent) + 3) / 5));
    return `hsl(${230 - 210 * level}, 75%, ${92 - 30 * level}%)`;
  }

  Shiny.addCustomMessageHandler("sample", function (answer) {
    const isLatest = asked.key === sampleKey();
    const dropped = asked.moves.filter((each, i) => !answer.holds[i]);
    if (isLatest && dropped.length > 0) {
      state.moves = state.moves.filter((each, i) => answer.holds[i]);
      const cause = answer.holds[answer.holds.length - 1] ? "your later moves" : "the tree";
      notice = `Taken back, since it cannot hold with ${cause}: ${describeMoves(dropped)}.`;
    }
    sample = { ...answer, key: isLatest ? sampleKey() : asked.key };
    asked = null;
    sample.percents.forEach(function (percent, i) {
      tileOf(i + 1).css("background", colour(percent)).find("b").text(`${figure(percent)}%`);
    });
    show();
    ask();
  });

  Shiny.addCustomMessageHandler("plotted", function (message) {
    plotted = asked.plot;
    asked = null;
    show();
    ask();
  });

  $("#node").on("change", function () {
    act({ node: Number($("#node").val()) });
    const pane = $("#tree")[0];
    if (pane.scrollHeight > pane.clientHeight + 2) {
      tileOf(state.node)[0].scrollIntoView({ block: "nearest", inline: "nearest" });
    }
  });
  $(".tile").on("click", (event) => act({ node: Number(event.currentTarget.dataset.node) }));
  $("#mean, #slider").on("input", () => (isEditing = true));
  $("#slider").on("input", () => $("#mean").val(onSlider()));
  $("#slider").on("change", () => move(onSlider()));
  $("#mean").on("change", takeTyped).on("keydown", step);
  $("#reset").on("click", () => act({ moves: [] }));
  $("#redraw").on("click", () => act({ draw: state.draw + 1 }));
  // The file must be of the mean that was just typed, so the click waits for that sample.
  $("#download").on("click", function (event) {
    const isValid = !isEditing || takeTyped();
    if (isValid && hasSample()) return;
    event.preventDefault();
    event.stopPropagation();
    wantsDownload = isValid;
  });
  // Shiny takes no input until its session has started.
  $(document).on("shiny:sessioninitialized", () =>
    setTimeout(function () {
      asked = null;
      act({});
    })
  );
});
