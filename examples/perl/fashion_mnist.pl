# Trains a multilayer perceptron on Fashion-MNIST and saves it, or scores a saved one.
# A checkpoint is PREFIX-symbol.json and PREFIX-0000.params.
use v5.26;
use warnings;

use Getopt::Long qw(GetOptions);

use AI::MXLoom qw(mx);

use constant BATCH_SIZE => 100;

sub batches {
    my ( $folder, $part, $shuffle ) = @_;
    my $images = "$folder/$part-images-idx3-ubyte.gz";
    my $labels = "$folder/$part-labels-idx1-ubyte.gz";
    if ( !-e $images || !-e $labels ) {
        say STDERR "Fashion-MNIST is not in $folder. Install Debian's dataset-fashion-mnist, or put the ",
          'four .gz files of github.com/zalandoresearch/fashion-mnist in DIR and pass --data DIR.';
        exit 1;
    }
    return mx->io->MNISTIter( $images, $labels, batch_size => BATCH_SIZE, shuffle => $shuffle, flat => 1 );
}

sub perceptron {
    my $net = mx->sym->var('data');
    $net = mx->sym->FullyConnected( $net, num_hidden => 128, name => 'fc1' )->relu;
    $net = mx->sym->FullyConnected( $net, num_hidden => 64,  name => 'fc2' )->relu;
    $net = mx->sym->FullyConnected( $net, num_hidden => 10,  name => 'fc3' );
    return mx->sym->SoftmaxOutput( $net, name => 'softmax' );
}

my %options = ( data => '/usr/share/datasets/fashion-mnist', epochs => 5, save => 'fashion-mlp' );
GetOptions( \%options, qw(data=s epochs=i save=s score=s) )
  or die "usage: mxloom run fashion_mnist.pl [--data DIR] [--epochs N] [--save PREFIX | --score PREFIX]\n";

my $test = batches( $options{data}, 't10k', 0 );
my $model;
if ( defined $options{score} ) {
    $model = mx->mod->Module->load( $options{score}, 0 );
    $model->bind( $test->provide_data, $test->provide_label, for_training => 0 );
}
else {
    mx->random->seed(1);
    $model = mx->mod->Module( perceptron() );
    $model->fit(
        batches( $options{data}, 'train', 1 ),
        optimizer        => 'adam',
        optimizer_params => { learning_rate => 0.001 },
        initializer      => mx->init->Xavier,
        num_epoch        => $options{epochs},
    );
    $model->save_checkpoint( $options{save}, 0 );
}
printf "test accuracy %.4f\n", $model->score( $test, 'acc' )->{accuracy};
